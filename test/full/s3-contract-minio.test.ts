import { s3Contract } from "../serve/s3-contract.ts";
import { startMinio } from "../support/minio.ts";

s3Contract(startMinio);
