// What the build makes of web/.
export declare const script: string;
export declare const style: string;
