"""Maintenance tasks and slow trials."""
