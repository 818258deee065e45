"""What the words of a lesson or a rule show: its terms, its orders, its story, and its opposite."""
