"""What people read: HTML pages that work offline."""
