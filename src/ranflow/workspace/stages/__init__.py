"""The stages that belong to no one track."""
