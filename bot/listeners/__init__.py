"""What comes in: messages, presses, forms, `/desk` and Home."""
