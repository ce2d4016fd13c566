"""What teaches a mention's event and importance, and the fitting of the linear reader."""
