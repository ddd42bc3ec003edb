"""GPOS tables with one kerning lookup: listed pairs, and a matrix of classes."""
import struct

HEAD = [1, 0, 0, 10, 24, 1, 0x6B65, 0x726E, 8, 0, 1, 0, 1, 4, 9, 0, 1, 8, 1, 2, 0, 8]
LISTED = [1, 20, 5, 0, 1, 12, 1, 9, 77, -50, 1, 1, 7]
MATRIX = [2, 24, 4, 0, 34, 42, 2, 2, 0, 0, 0, -30, 2, 1, 7, 9, 0, 1, 7, 1, 1, 2, 1, 36, 57, 1]


def seeds(project):
    return [b"".join(struct.pack(">h", word) for word in HEAD + subtable) for subtable in (LISTED, MATRIX)]
