"""What the readers refuse as too large. Each limit is well above real use."""

MIB = 1 << 20

UNPACKED_FLOOR = 256 * MIB  # a compressed file may always unpack to this many bytes,
UNPACKED_RATIO = 100  # and beyond that to this many times its own size
WHOLE_FILE = 2048 * MIB  # bytes or characters of a file that is held in memory as one text
UNBROKEN_TEXT = 16 * MIB  # characters of text with no white space
VECTOR_LINE = 4 * MIB  # characters in a line of a vector file
DIMENSION = 100_000  # numbers in a vector
JSON_RECORD = 128 * MIB  # characters in one JSON record, which is usually a line, or CSV cell
FIELDS = 2000  # different fields in a table of documents
JSON_DEPTH = 100  # arrays and objects inside one another
XML_DEPTH = 100  # elements inside one another, in a Word document or a book's index
