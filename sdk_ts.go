package wasmactor

import "embed"

// TypeScriptSDK holds the npm package in guest-sdk/typescript.
//
//go:embed guest-sdk/typescript/LICENSE guest-sdk/typescript/README.md guest-sdk/typescript/package.json
//go:embed guest-sdk/typescript/src guest-sdk/typescript/tools
//go:embed guest-sdk/typescript/engine/*.*
var TypeScriptSDK embed.FS
