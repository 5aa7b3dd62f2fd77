"""From run folders to a figure and a table, with the mean and interval over seeds."""
