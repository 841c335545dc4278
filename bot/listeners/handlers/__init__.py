"""What each button and form does. Importing a module here registers its handlers."""
