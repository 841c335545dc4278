"""What each button and form does."""
