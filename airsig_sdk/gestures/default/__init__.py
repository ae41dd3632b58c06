"""The default detector: a small network classifies windows of several lengths over the recent path."""
