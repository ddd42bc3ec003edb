from cli.media import chunk, wav, wav_format
from harness import ROOT


def seeds(project):
    data = chunk(b"data", bytes(range(96)))
    formats = [wav_format(), wav_format(bits=24, channels=2), wav_format(3, 6, bits=64, speakers=0x3F),
               wav_format(7, bits=8)]
    return [*(wav(chunk(b"LIST", b"odd"), form, data) for form in formats),
            wav(chunk(b"ds64", bytes(28)), wav_format(), data), (ROOT / "tests/data/sounds/short.ogg").read_bytes(),
            *(path.read_bytes() for path in sorted(ROOT.glob("tests/data/v2/project/sounds/*")))]
