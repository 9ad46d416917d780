"""Radio physics on arrays. Bearings run clockwise from north (+y); downtilt is positive."""
