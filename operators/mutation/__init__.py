"""Mutations of classes and of DAGs."""
