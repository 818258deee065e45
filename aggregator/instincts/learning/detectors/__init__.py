"""The detectors, by the key of each one's part of a session's memory. They touch no file and no clock."""

from aggregator.instincts.learning.detectors import architecture, findings, patterns, recovery, refusals, usage

DETECTORS = {
    "recovery": recovery.DETECTOR,
    "refusals": refusals.DETECTOR,
    "findings": findings.DETECTOR,
    "usage": usage.DETECTOR,
    "patterns": patterns.DETECTOR,
    "architecture": architecture.DETECTOR,
}
