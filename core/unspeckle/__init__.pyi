# The public names, one to a line: __init__.py reads this file.
from unspeckle._clean import clean as clean
from unspeckle._clean import find_specks as find_specks
from unspeckle._clean import remove_specks as remove_specks
from unspeckle._despeckle.despeckle import despeckle as despeckle
from unspeckle._mask.denoise import denoise_mask as denoise_mask
from unspeckle._mask.denoise import height_field as height_field
from unspeckle._mask.denoise import remove_holes as remove_holes
from unspeckle._mask.denoise import remove_spots as remove_spots
from unspeckle._mask.selection import clean_selection as clean_selection
from unspeckle._mask.tuning import tune_mask as tune_mask
from unspeckle.files.filter_file import filter_file as filter_file

__version__: str
