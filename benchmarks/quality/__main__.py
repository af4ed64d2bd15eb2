"""Score `clean` beside its peers: python -m benchmarks.quality DATA_FOLDER WORK_FOLDER [PART...]"""

import sys
from pathlib import Path

from benchmarks.quality import documents, generated, ocr, steadiness

PARTS = {
    "documents": documents.report,
    "generated": generated.report,
    "steadiness": steadiness.report,
    "ocr": ocr.report,
}

if __name__ == "__main__":
    for name in sys.argv[3:] or PARTS:
        PARTS[name](Path(sys.argv[1]), Path(sys.argv[2]))
