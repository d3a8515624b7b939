package wasmactor

import "embed"

// PythonSDK holds the Python SDK, and the source of the engine that runs it.
//
//go:embed guest-sdk/python/LICENSE guest-sdk/python/pyproject.toml guest-sdk/python/wasmactor/py.typed
//go:embed guest-sdk/python/wasmactor/*.py guest-sdk/python/wasmactor/*/*.py
//go:embed guest-sdk/python/engine/*.py guest-sdk/python/engine/*.c guest-sdk/python/engine/*.h
var PythonSDK embed.FS
