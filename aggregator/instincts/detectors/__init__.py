"""One detector for each type of instinct. They touch no file and no clock."""

from aggregator.instincts.detectors import architecture, findings, patterns, recovery, usage

DETECTORS = {
    "error_recovery": recovery.DETECTOR,
    "review_finding": findings.DETECTOR,
    "tool_usage": usage.DETECTOR,
    "code_pattern": patterns.DETECTOR,
    "architecture_decision": architecture.DETECTOR,
}
