from enum import Enum

class EllipsizeMode(Enum):
    END = ...

class WrapMode(Enum):
    WORD_CHAR = ...
