"""Sounds and fonts, through ncbuild."""
import struct
import wave
from pathlib import Path

import numpy as np
import pytest

from harness import ROOT
from media import build, chunk, decode, encode_sound, extract, refusal, wav, wav_format

OGG = {path.stem: path.read_bytes() for path in (ROOT / "tests/data/sounds").glob("*.ogg")}
FONT = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf").read_bytes()
SAMPLES = np.array([0, 256, -256, 32512, -32768, 12800, -25600], "<i2")
DATA = chunk(b"data", SAMPLES.tobytes())


def samples_of(project, name):
    with wave.open(str(extract(project, name, ".wav"))) as sound:
        return np.frombuffer(sound.readframes(sound.getnframes()), "<i2").reshape(-1, sound.getnchannels())


def strength(samples, rate, pitch):
    """The amplitude of one pitch in each channel, as a share of full scale."""
    return np.abs(np.exp(2j * np.pi * pitch * np.arange(len(samples)) / rate) @ samples) / len(samples) / 16384


def test_wav_as_tools_save_it(project):
    wide = SAMPLES.astype("<i4") << 16
    packed = wide.view(np.uint8).reshape(-1, 4)[:, 1:].tobytes()
    long_sizes = chunk(b"ds64", struct.pack("<QQQI", 0, SAMPLES.nbytes, len(SAMPLES), 0))
    files = {
        "16.wav": wav(wav_format(), DATA),
        "8.WAV": wav(wav_format(bits=8), chunk(b"data", (SAMPLES // 256 + 128).astype(np.uint8).tobytes())),
        "24.wav": wav(wav_format(bits=24), chunk(b"data", packed)),
        "32.wav": wav(wav_format(bits=32), chunk(b"data", wide.tobytes())),
        "float.wav": wav(wav_format(3, bits=32), chunk(b"data", (SAMPLES / 32768).astype("<f4").tobytes())),
        "double.wav": wav(wav_format(3, bits=64, speakers=4), chunk(b"data", (SAMPLES / 32768).tobytes())),
        "extensible.wav": wav(wav_format(bits=24, speakers=4), chunk(b"data", packed)),
        "tagged.wav": wav(chunk(b"JUNK", bytes(28)), chunk(b"bext", b"odd"), wav_format(), DATA, chunk(b"LIST", b"x")),
        "unpadded.wav": wav(wav_format(), chunk(b"LIST", b"odd")[:-1], DATA),
        "reversed.wav": wav(DATA, wav_format()),
        "piped.wav": wav(wav_format(), chunk(b"data", SAMPLES.tobytes(), size=0xFFFFFFFF)),
        "unfinished.wav": wav(wav_format(), chunk(b"data", SAMPLES.tobytes(), size=0)),
        "rf64.wav": b"RF64" + wav(long_sizes, wav_format(), chunk(b"data", SAMPLES.tobytes(), size=0xFFFFFFFF),
                                  chunk(b"LIST", b"info"))[4:],
        "misnamed.ogg": wav(wav_format(), DATA),
    }
    info = build(project, "sound", files)
    for name in files:
        assert samples_of(project, name)[:, 0].tolist() == SAMPLES.tolist(), name
    assert info["16.wav"] == {"format": "pcm16", "channels": 1, "sample_rate": 8000, "frames": 7, "seconds": 7 / 8000}


def test_odd_samples_and_channels(project):
    build(project, "sound", {
        "loud.wav": wav(wav_format(3, bits=32), chunk(b"data", struct.pack("<4f", 3, -3, np.nan, np.inf))),
        "mu.wav": wav(wav_format(7, bits=8), chunk(b"data", bytes([0xFF, 0x80, 0x00, 0x70]))),
        "a.wav": wav(wav_format(6, bits=8), chunk(b"data", bytes([0xD5, 0xAA, 0x2A, 0x55]))),
        "stereo.wav": wav(wav_format(channels=2), chunk(b"data", struct.pack("<2h", 1000, -3000))),
        "mono.wav": wav(wav_format(channels=2), chunk(b"data", struct.pack("<2h", 1000, -3000))),
    }, [{"match": "mono.wav", "mono": True}])
    expected = {"loud.wav": [32767, -32768, 0, 0], "mu.wav": [0, 32124, -32124, -120], "a.wav": [8, 32256, -32256, -8],
                "stereo.wav": [1000, -3000], "mono.wav": [-1000]}
    assert {name: samples_of(project, name).ravel().tolist() for name in expected} == expected


@pytest.mark.parametrize("form", ["flac", "mp3", "opus", "wav"])
def test_compressed_sounds_keep_their_channels_and_are_not_taken_cut_off(project, tmp_path, form):
    tones = np.sin(2 * np.pi * np.arange(48000)[:, None] / 48000 * [440, 1000]) * [0.5, 0.25]
    whole = encode_sound(tmp_path / "sound", form, tones)
    assert "cut off" in refusal(project, f"cut.{form}", "sound", whole[:len(whole) * 2 // 3])
    project.write(f"a.{form}", whole)
    project.run("ncbuild", "cook", f"a.{form}", "-o", "t.ncpak")
    samples = samples_of(project, f"a.{form}")
    assert len(samples) == 48000 or form == "wav"  # ADPCM comes in whole blocks
    heard = [strength(samples[:48000], 48000, pitch) for pitch in (440, 1000)]
    assert np.allclose(heard, [[0.5, 0], [0, 0.25]], atol=0.02)


def test_loop_points_are_kept(project):
    def looped(first, last, direction=0):
        return wav(wav_format(), DATA, chunk(b"smpl", struct.pack("<28xI8x3I8x", 1, direction, first, last)))

    info = build(project, "sound", {"a.wav": looped(2, 4), "end.wav": looped(1, 7),
                                    "tail.wav": looped(2, 4) + b"TAGa" * 32})
    project.write("again.wav", extract(project, "a.wav", ".wav").read_bytes())
    info |= build(project, "sound", {}, include=["again.wav"])
    assert {name: (each["loop_start"], each["loop_end"]) for name, each in info.items()} == {
        "a.wav": (2, 5), "end.wav": (1, 7), "tail.wav": (2, 5), "again.wav": (2, 5)}
    for content, words in ((looped(2, 99), "does not fit"), (looped(2, 4, 1), "plays forwards")):
        project.write("b.wav", content)
        assert words in project.run("ncbuild", "cook", "b.wav", "-o", "b.ncpak").stderr


def test_vorbis(project):
    info = build(project, "sound", {name + ".ogg": content for name, content in OGG.items()})
    assert [(info[name]["format"], info[name]["frames"]) for name in ("short.ogg", "long.ogg")] == [
        ("pcm16", 5512), ("vorbis", 88000)]
    assert np.allclose(strength(samples_of(project, "short.ogg"), 22050, 440), [0.5, 0], atol=0.03)
    assert np.allclose(strength(samples_of(project, "long.ogg"), 8000, 500), [0.5], atol=0.03)
    # Vorbis orders its channels left, centre, right, back left, back right, low frequency.
    surround = samples_of(project, "surround.ogg")
    heard = [(strength(surround, 22050, pitch) > 0.07).tolist() for pitch in (300, 500, 700, 900, 1100, 60)]
    assert heard == [[1, 0], [1, 1], [0, 1], [1, 0], [0, 1], [0, 0]]


@pytest.mark.parametrize("kind, content, words", [
    ("sound", wav(wav_format(), DATA)[:-3], "cut off"),
    ("sound", wav(wav_format()), "no 'data' chunk"),
    ("sound", wav(wav_format(), chunk(b"data", b"")), "no samples"),
    ("sound", wav(wav_format(0x11, bits=8), DATA), "a codec that is not read"),
    ("sound", wav(wav_format(rate=0), DATA), "0 Hz"),
    ("sound", b"ID3" + bytes(100), "cut off, damaged"),
    ("sound", b"OggS" + bytes(24) + b"OpusHead", "damaged"),
    ("sound", b"\0\0\0\x20ftypM4A " + bytes(100), "M4A"),
    ("sound", OGG["short"][:-10], "cut off"),
    ("sound", OGG["short"][:-10] + bytes(10), "checksum"),
    ("sound", OGG["short"] * 2, "more than one stream"),
    ("font", FONT[:len(FONT) // 2], "cut off"),
    ("font", b"wOF2" + bytes(100), "WOFF2"),
    ("font", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_refusal_names_the_cause(project, kind, content, words):
    message = refusal(project, "a.bin", kind, content)
    assert message.startswith("a.bin: ") and words in message and message.endswith(f"[bad-{kind}]")


def test_rules_choose_a_fonts_characters_and_size(project):
    info = build(project, "font", {"a.ttf": FONT, "b.TTF": FONT}, [
        {"match": "*", "ranges": [[65, 90], [70, 75], [0x4E00, 0x4E10]]}, {"match": "b.TTF", "font_size": 24}])
    assert info["a.ttf"]["glyphs"] == 26 + 2, "the capitals, the space, and the box for what is missing"
    assert info["a.ttf"]["kerning_pairs"] > 50
    large, small = (np.sum(decode(extract(project, name))[..., 0] > 127) for name in ("a.ttf", "b.TTF"))
    assert large / small == pytest.approx(4, rel=0.15)


def test_ranges_that_the_font_lacks_are_an_error(project):
    project.write("a.ttf", FONT)
    project.write("project.json", {"include": ["a.ttf"], "import": [{"match": "*", "ranges": [[0x4E00, 0x4E10]]}]})
    assert [each["code"] for each in project.diagnostics("ncbuild", "build")] == ["bad-font"]


def test_joined_mp3s_are_not_cut_short_in_silence(project, tmp_path):
    project.write("a.mp3", encode_sound(tmp_path / "sound", "mp3", np.zeros((9000, 2))) * 2)
    assert "several MP3 files" in project.run("ncbuild", "cook", "a.mp3", "-o", "t.ncpak").stderr
