"""`compare`"""
