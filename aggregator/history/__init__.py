"""What git knows of the logs: the commit, day and task of each sighting."""
