"""Many answers in a table, and answers as files to hand on."""
