"""Which places have poor service, why, and which will next period."""
