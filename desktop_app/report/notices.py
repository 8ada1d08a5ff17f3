"""What the window and the reports say alike."""

NOT_A_DEVICE = "Decision support, not a certified medical device."
