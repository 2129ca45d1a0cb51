"""Looks into a store, and damages it, from outside the program."""
import contextlib
import sqlite3

NAME = "lnt-analyze.db"


def query(lnt, sql, *values, name=NAME):
    with contextlib.closing(sqlite3.connect(lnt.folder / name, timeout=60)) as store, store:
        return store.execute(sql, values).fetchall()


def content(lnt, name=NAME):
    return (lnt.folder / name).read_bytes()


def flip(data, place, bit=0):
    return data[:place] + bytes([data[place] ^ 1 << bit]) + data[place + 1:]


def files(lnt):
    return sorted(path.name for path in lnt.folder.iterdir())
