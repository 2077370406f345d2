"""Small PDFs, written from scratch."""


def make_pdf(path, *pages, title="", trailer=""):
    """Write a PDF. A page is a list of lines: a text in 10 points, or a text and its size."""
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        f"<< /Title <{title.encode('latin-1').hex()}> >>",
    ]
    for lines in pages:
        sized = [(line, 10) if isinstance(line, str) else line for line in lines]
        shown = (
            f"/F {size} Tf 0 -{size + 4} Td <{text.encode('cp1252').hex()}> Tj"
            for text, size in sized
        )
        stream = f"BT 40 800 Td {' '.join(shown)} ET"
        objects += [
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] "
            f"/Resources << /Font << /F 3 0 R >> >> /Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R /Info 4 0 R {trailer} >>\n"
    path.write_bytes(f"{body}{table}{end}startxref\n{len(body)}\n%%EOF\n".encode())
    return path
