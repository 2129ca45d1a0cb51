"""A real year of two machines, imported and mailed night by night."""
import collections
import csv
import datetime
import gzip
import re

from mailbox_server import Mail

WORDS = {"regression": "regressed", "improvement": "improved", "change": "environment",
         "failure": "failed", "fixed": "fixed", "missing": "missing", "new": "new"}


def date(revision):
    return datetime.datetime.strptime(revision, "%Y%m%d")


def counted(mail):
    """How many findings the mail's first line says that it has, by verdict."""
    headline = mail.text.splitlines()[0]
    news = "; ".join(part for part in headline.split("; ") if "still" not in part)
    counts = collections.Counter()
    for count, word in re.findall(rf"(\d+) ({'|'.join(WORDS)})", news):
        counts[WORDS[word]] += int(count)
    for count in re.findall(r"(\d+) earlier finding", news):
        counts["regressed"] += int(count)
    return counts


def test_a_third_of_the_nights_bring_a_mail_and_each_finding_is_in_one(lnt, shared):
    nights = collections.defaultdict(list)
    with gzip.open(shared / "scoreboard/sandmark/history.csv.gz", "rt") as file:
        for row in csv.DictReader(file):
            nights[row["revision"]].append(dict(row, time=date(row["revision"]).isoformat()))
    mails, sent = {}, lnt.folder / "sent"
    for night in sorted(nights):
        lnt("import", lnt.write_rows("night.csv", nights[night]))
        lnt("digest", "--send", "--to", "ann@example.org", "--sendmail", "cat > sent",
            *["--always"] * (night == max(nights)))
        if sent.exists():
            mails[night] = Mail(sent.read_bytes())
            sent.unlink()
    print(f"{len(mails)} mails on {len(nights)} nights")
    assert len(mails) <= len(nights) / 3

    # Each finding is counted in the first mail after it. So may a drift be that is raised again.
    found, again, ids = collections.defaultdict(list), collections.defaultdict(list), set()
    for row in lnt.rows("replay", "--all"):
        if row["verdict"] != "suspect":
            night = min(night for night in mails if night >= row["revision"])
            (again if row["id"] in ids else found)[night].append(row)
            ids.add(row["id"])
    print(f"{len(ids)} findings, raised again {sum(map(len, again.values()))} times")
    assert len(ids) > 1000
    for night, mail in mails.items():
        least, more = (collections.Counter(row["verdict"] for row in rows[night])
                       for rows in (found, again))
        assert least <= counted(mail) <= least + more, night
        eve = max(other for other in nights if other < night)
        assert all((date(eve) - date(row["revision"])).days < 7 for row in found[night]), night
