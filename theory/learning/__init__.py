"""What a kernel says about training."""
