"""The enrolled users: enrolling them, deciding their attempts, and what an operator asks about them."""
