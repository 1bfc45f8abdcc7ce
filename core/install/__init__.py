"""What `install` puts in a host's files, as edits from text to text that touch nothing else."""
