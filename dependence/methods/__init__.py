"""One file for each test, and in `table` the one list that describes them all."""
