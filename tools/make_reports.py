"""Write the made-up annual reports in data/reports: python -m tools.make_reports"""

import textwrap
from pathlib import Path

import matplotlib
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

FOLDER = Path(__file__).parents[1] / "data" / "reports"
WIDTH, HEIGHT, MARGIN = 420, 595, 48  # points: an A5 page

# Each report is a title, then its chapters. Those have paragraphs, and tables as lists of rows.
REPORTS = {
    "ferries": (
        "Gull Quay Ferries",
        {
            "1 The company": [
                "Gull Quay Ferries carries passengers, cars and mail between the mainland and "
                "three islands. The company was founded in 1921, and its head office is in the old "
                "customs house at Gull Quay.",
                "At the end of the year the company had 212 employees, of whom 140 served at sea. "
                "Its accounts are audited by Tarn & Holm LLP.",
            ],
            "2 The fleet": [
                "The fleet has three ships. The Petrel was built at Tarn Holm in 1998, and works "
                "the morning crossing. The senior master commands the Petrel, with a crew of nine.",
                "The Skua is the newest ship, and runs on batteries that are charged at the quay. "
                "A relief master commands the Skua. She used a third less energy than planned.",
                "The Fulmar was laid up in March with a cracked shaft. Her repair took eleven "
                "weeks, and a chartered barge carried the mail meanwhile.",
            ],
            "3 Results": [
                "Passenger numbers rose by a tenth, because the new island hotel opened in May. "
                "Fuel cost less than in the year before, but repairs cost much more.",
                [
                    ("In thousands of crowns", "2024", "2023"),
                    ("Revenue", "18,420", "16,950"),
                    ("Wages", "9,310", "8,870"),
                    ("Fuel and power", "2,940", "3,380"),
                    ("Repairs", "2,610", "1,120"),
                    ("Net profit", "1,380", "1,510"),
                ],
                "The board proposes a dividend of 4 crowns a share.",
            ],
            "4 Risks and outlook": [
                "The greatest risk is the silting of the channel, which may keep the larger ships "
                "in port at low tide. The harbour board has promised to dredge it next spring.",
                "Fog cancelled 61 crossings in the year. New radar on all three ships should halve "
                "that number. The company expects traffic to grow again, if more slowly.",
            ],
        },
    ),
    "cannery": (
        "Northlight Cannery",
        {
            "1 Who we are": [
                "Northlight Cannery buys herring and mackerel from forty boats, and sells them "
                "smoked or tinned in six countries. We are headquartered in Saltvik, beside our "
                "only factory.",
                "Our workforce numbered 486 people at the year's end, and swells by about two "
                "hundred in the autumn season.",
            ],
            "2 The year in figures": [
                "A poor herring season cut our output by an eighth. Higher prices abroad made up "
                "for part of the loss.",
                [
                    ("In thousands of crowns", "2024", "2023"),
                    ("Revenue", "52,700", "55,140"),
                    ("Fish bought", "27,900", "28,020"),
                    ("Wages", "17,650", "17,300"),
                    ("Net profit", "940", "3,260"),
                ],
                "No dividend will be paid for 2024, so that a new smokehouse can be built without "
                "borrowing.",
            ],
            "3 Risks": [
                "Our main risk is a further cut in the herring quota, on which two thirds of our "
                "sales depend. We have begun to tin mussels, which have no quota.",
            ],
            "4 Audit": [
                "Brack Associates, the independent auditor, examined these accounts and found that "
                "they give a true and fair view.",
            ],
        },
    ),
    "boatyard": (
        "Tarn Holm Boatyard",
        {
            "1 Business": [
                "Tarn Holm Boatyard builds and mends working boats of up to sixty metres. The yard "
                "employs 74 shipwrights, welders and clerks. Its offices and both slipways are on "
                "the north shore of Tarn Holm.",
            ],
            "2 Accounts": [
                "Two trawlers were delivered in the year, and the repair of a ferry's shaft kept "
                "the small slipway busy through the spring.",
                [
                    ("In thousands of crowns", "2024", "2023"),
                    ("Revenue", "11,060", "8,230"),
                    ("Steel and timber", "4,480", "3,150"),
                    ("Wages", "4,120", "3,790"),
                    ("Net profit", "1,210", "260"),
                ],
            ],
            "3 Outlook": [
                "The order book is full until the autumn of 2026. The chief risk is a shortage of "
                "welders, so the yard has taken on six apprentices.",
            ],
        },
    ),
}


def write(page: Figure, text: str, x: float, y: float, size: float = 10, **style: str) -> None:
    page.text(x / WIDTH, y / HEIGHT, text, fontsize=size, **style)


def chapter(title: str, blocks: list, foot: str) -> Figure:
    page, y = Figure((WIDTH / 72, HEIGHT / 72)), HEIGHT - 80
    write(page, title, MARGIN, y, 16, weight="bold", color="#0b4a8a")
    y -= 30
    for block in blocks:
        for number, line in enumerate(
            textwrap.wrap(block, 68) if isinstance(block, str) else block
        ):
            if isinstance(line, str):
                write(page, line, MARGIN, y)
            else:
                weight = "medium" if number else "bold"
                write(page, line[0], MARGIN, y, weight=weight)
                for cell, x in zip(line[1:], (290, 360), strict=True):
                    write(page, cell, x, y, ha="right", weight=weight)
            y -= 14
        y -= 12
    write(page, foot, WIDTH - MARGIN, 36, 8, ha="right")
    return page


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    fonts = {"pdf.use14corefonts": True, "font.family": "Helvetica", "font.weight": "medium"}
    for name, (company, chapters) in REPORTS.items():
        bare = dict.fromkeys(["CreationDate", "Creator", "Producer"])
        with matplotlib.rc_context(fonts), PdfPages(FOLDER / f"{name}.pdf", metadata=bare) as file:
            cover = Figure((WIDTH / 72, HEIGHT / 72))
            write(cover, company, MARGIN, 400, 24, weight="bold", color="#0b4a8a")
            write(cover, "Annual report for 2024. The company is made up.", MARGIN, 370)
            file.savefig(cover)
            for number, (title, blocks) in enumerate(chapters.items(), 1):
                file.savefig(chapter(title, blocks, f"{company} | {number}"))


if __name__ == "__main__":
    main()
