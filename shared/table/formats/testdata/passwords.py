"""Writes a small table under a password, in each format for which a free program can.

Needs pyarrow, openpyxl, msoffcrypto-tool, zip, and LibreOffice with Debian's python3-uno.
"""

import io
import subprocess
import tempfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pyarrow.parquet.encryption as pe
from msoffcrypto.format.ooxml import OOXMLFile

HERE = Path(__file__).parent.resolve()
SAVE = """
import subprocess, sys, time, uno
from com.sun.star.beans import PropertyValue

def options(**values):
    return [PropertyValue(Name=name, Value=value) for name, value in values.items()]

address = "pipe,name=lbc;urp;"
office = subprocess.Popen(["soffice", "--headless", "--accept=" + address, "-env:UserInstallation=" + sys.argv[2]])
time.sleep(20)
local = uno.getComponentContext()
resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
context = resolver.resolve(f"uno:{address}StarOffice.ComponentContext")
desktop = context.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", context)
book = desktop.loadComponentFromURL("private:factory/scalc", "_blank", 0, options(Hidden=True))
book.Sheets[0]["A1:A2"].setDataArray([["age"], [63]])
for extension, kind in {"xls": "MS Excel 97", "ods": "calc8"}.items():
    book.storeToURL(f"{sys.argv[1]}/password.{extension}", options(FilterName=kind, Password="secret"))
desktop.terminate()
office.wait()
"""


class KeysInTheClear(pe.KmsClient):
    def wrap_key(self, key: bytes, _: str) -> str:
        return key.hex()


def write_xlsx() -> None:
    plain = io.BytesIO()
    openpyxl.Workbook().save(plain)
    with (HERE / "password.xlsx").open("wb") as file:
        OOXMLFile(plain).encrypt("secret", file)


def main() -> None:
    write_xlsx()
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["/usr/bin/python3", "-c", SAVE, HERE.as_uri(), Path(folder).as_uri()], check=True)
        Path(folder, "a.csv").write_text("age\n63\n")
        subprocess.run(["zip", "-qjP", "secret", HERE / "password.zip", f"{folder}/a.csv"], check=True)
    factory = pe.CryptoFactory(lambda _: KeysInTheClear())
    for name, plain_footer in {"password.parquet": False, "columns-password.parquet": True}.items():
        keys = pe.EncryptionConfiguration(footer_key="a", column_keys={"b": ["age"]}, plaintext_footer=plain_footer)
        properties = factory.file_encryption_properties(pe.KmsConnectionConfig(), keys)
        pq.write_table(pa.table({"age": [63]}), HERE / name, encryption_properties=properties)


if __name__ == "__main__":
    main()
