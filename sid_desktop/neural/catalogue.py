"""The networks that can be downloaded from the Hugging Face Hub, each pinned to its exact bytes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Pin:
    repository: str
    revision: str
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class WhisperSize:
    merit: str
    files: tuple[Pin, ...]

    @property
    def size(self) -> int:
        return sum(pin.size for pin in self.files)


RECOGNITION = {
    "segmentation": Pin(
        "onnx-community/pyannote-segmentation-3.0",
        "733a93b6473d019a773298e08cefa686894b1854",
        "onnx/model.onnx",
        5_986_908,
        "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
    ),
    "speaker": Pin(
        "csukuangfj/speaker-embedding-models",
        "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
        "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
        28_281_164,
        "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
    ),
}

_TOKENS = (
    ("tokenizer.json", 2_203_239, "fb7b63191e9bb045082c79fd742a3106a12c99513ab30df4a0d47fa6cb6fd0ab"),
    ("vocabulary.txt", 459_861, "34ce3fe1c5041027b3f8d42912270993f986dbc4bb34cf27f951e34a1e453913"),
)


def _whisper(size: str, revision: str, *files: tuple[str, int, str]) -> tuple[Pin, ...]:
    return tuple(Pin(f"Systran/faster-whisper-{size}", revision, *file) for file in (*_TOKENS, *files))


WHISPER = {
    "tiny": WhisperSize(
        "For a slow computer. It gets the most words wrong.",
        _whisper(
            "tiny",
            "d90ca5fe260221311c53c58e660288d3deb8d356",
            ("config.json", 2_249, "a73a28cdfe1c43ccc7202fa333d1f89c202477271407ae9a7f19afa52039cac8"),
            ("model.bin", 75_538_270, "dcb76c6586fc06cbdac6dd21f14cfd129cc4cdd9dce19bf4ffa62e59cbe6e6d1"),
        ),
    ),
    "base": WhisperSize(
        "Keeps up with live speech on a laptop.",
        _whisper(
            "base",
            "ebe41f70d5b6dfa9166e2c581c45c9c0cfc57b66",
            ("config.json", 2_309, "56a6d8110d311f19c8f0471e562832c7527f146b567275bfca59fcf7c184da9a"),
            ("model.bin", 145_217_532, "d01c3014881c9c6f3133c182f3d2887eb6ca1c789a7538c5c007196857a0a6a9"),
        ),
    ),
    "small": WhisperSize(
        "More accurate, above all outside English. Live, it needs a fast computer.",
        _whisper(
            "small",
            "536b0662742c02347bc0e980a01041f333bce120",
            ("config.json", 2_370, "b55496ac7940a7ae47d2c01eab40edfd8701feec1229d9cce3b40014383fb828"),
            ("model.bin", 483_546_902, "3e305921506d8872816023e4c273e75d2419fb89b24da97b4fe7bce14170d671"),
        ),
    ),
    "medium": WhisperSize(
        "The most accurate, for recordings. It is too slow for live captions.",
        _whisper(
            "medium",
            "08e178d48790749d25932bbc082711ddcfdfbc4f",
            ("config.json", 2_257, "3622a2ddc41ec0e0fd4e68c13c6830f03b90c38d89aaad184de02c8c642cf807"),
            ("model.bin", 1_527_906_378, "9b45e1009dcc4ab601eff815b61d80e60ce3fd8c74c1a14f4a282258286b51ae"),
        ),
    ),
}


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"
