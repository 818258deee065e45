"""The validated document, and the views of it."""
