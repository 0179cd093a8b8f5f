"""Humdrum, MEI and MIDI, which music21 reads.

music21 passes over what it does not know. So each reader also keeps a transcript of the file's
own records, which is compared when the music is found to be the same.
"""
