"""MusicXML, partwise and timewise, plain and zipped: https://www.w3.org/2021/06/musicxml40/"""
