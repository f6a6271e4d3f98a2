"""The steps of a night as plain functions, a sub-package a stage."""
