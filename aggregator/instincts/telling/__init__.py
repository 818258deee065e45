"""The only code that puts what was learned into English: for its file, the briefing, hints, the export and `status`."""
