"""Rebuild the judge's weights: python -m training DATA_FOLDER WORK_FOLDER"""
