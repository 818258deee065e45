"""What runs on every tool call: a payload becomes a line of the log, and perhaps a hint.

A fresh interpreter imports this each time, so it uses only `os` and what `re` loads anyway. That rules out
`pathlib`, `dataclasses` and `typing`, each of which costs more than all the work done here.
"""
