import { useState } from "react";

import { UploadFiles } from "../connect/UploadFiles";
import { Ways } from "../connect/Ways";

export default function Connect() {
  const [isUploading, setUploading] = useState(false);
  return (
    <>
      <Ways onUpload={() => setUploading(true)} />
      {isUploading && <UploadFiles onClose={() => setUploading(false)} />}
    </>
  );
}
