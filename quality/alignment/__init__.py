"""Finds the cells of two tables that hold the same results, by their labels and their numbers.

`tables` reads tables from the warehouse, `matching` pairs their lines, and `conflicts` weighs the
evidence that two different numbers were meant to be one.
"""
