"""What a claim says, as typed data that prints itself."""
