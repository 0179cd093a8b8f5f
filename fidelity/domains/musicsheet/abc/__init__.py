"""ABC 2.1: https://abcnotation.com/wiki/abc:standard:v2.1"""
