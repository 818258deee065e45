"""What an agent or a person is told: the briefing, the hints and the export."""
