//! Decodes any encoding.

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::input::Stream;

pub(super) fn stream(stream: Stream, encoding: &'static Encoding) -> Stream {
    Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(stream))
}

pub(super) fn text(bytes: &[u8], encoding: &'static Encoding) -> String {
    encoding.decode_without_bom_handling(bytes).0.into_owned()
}
