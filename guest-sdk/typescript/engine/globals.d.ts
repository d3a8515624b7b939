// What a behaviour has besides ECMAScript. A build checks against these, where an editor has Node's.

declare const console: ReturnType<typeof import("../src/guest/console.ts").createConsole>;
declare const performance: { readonly timeOrigin: number; now(): number };
declare const structuredClone: typeof import("../src/engine/clone.ts").structuredClone;
declare const TextDecoder: typeof import("../src/engine/text.ts").TextDecoder;
declare const TextEncoder: typeof import("../src/engine/text.ts").TextEncoder;
declare type TextDecoder = import("../src/engine/text.ts").TextDecoder;
declare type TextEncoder = import("../src/engine/text.ts").TextEncoder;
declare function atob(base64: string): string;
declare function btoa(bytes: string): string;
