"""A workspace as a whole: its params, its stages and how to make one."""
