//! Checking an image against what Docs takes, and reducing it.

use std::io::Cursor;

use gatehouse_sdk::{Error, Result};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

const MAX_BYTES: u64 = 50_000_000;
const MAX_PIXELS: u64 = 25_000_000;

/// The largest file that is read in order to reduce it.
pub const MAX_SOURCE_BYTES: u32 = 100 << 20;

/// The most memory that its pixels may take.
const MAX_DECODED_BYTES: u64 = 200 << 20;

/// The longer side of a reduced copy: 300 dpi across a page, and always within both limits.
const REDUCED_SIDE: u32 = 3000;

pub struct Picture {
    pub bytes: Vec<u8>,
    pub format: ImageFormat,
}

pub fn exceeds_limits(bytes: u64, [width, height]: [u64; 2]) -> bool {
    bytes >= MAX_BYTES || width.saturating_mul(height) > MAX_PIXELS
}

pub fn too_large() -> Error {
    Error::usage("the image is over the 50 MB or 25 megapixels that Docs takes")
        .with_hint("docs_embed_images with downscale=true embeds a reduced copy.")
}

pub fn wrong_type() -> Error {
    Error::usage("the file is not a PNG, JPEG or GIF image").with_hint("Convert it to one of those.")
}

fn unreadable(error: ImageError) -> Error {
    Error::usage("the image cannot be read").quoting(error.to_string())
}

impl Picture {
    /// The image as it is if Docs takes it, else a reduced copy if that is allowed.
    pub fn fitting(bytes: Vec<u8>, may_reduce: bool) -> Result<Self> {
        let known =
            |format: &ImageFormat| matches!(format, ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::Gif);
        let format = image::guess_format(&bytes).ok().filter(known).ok_or_else(wrong_type)?;
        let mut decoder =
            ImageReader::with_format(Cursor::new(&bytes), format).into_decoder().map_err(unreadable)?;
        let (width, height) = decoder.dimensions();
        if !exceeds_limits(bytes.len() as u64, [width.into(), height.into()]) {
            drop(decoder);
            return Ok(Self { bytes, format });
        }
        if !may_reduce {
            return Err(too_large());
        }
        if decoder.total_bytes() > MAX_DECODED_BYTES {
            return Err(Error::usage(format!(
                "an image of {width} by {height} pixels is too large to reduce here"
            ))
            .with_hint("Reduce it to 25 megapixels first."));
        }
        let orientation = decoder.orientation().map_err(unreadable)?;
        let side = REDUCED_SIDE.min(width.max(height));
        let mut reduced = DynamicImage::from_decoder(decoder).map_err(unreadable)?.thumbnail(side, side);
        reduced.apply_orientation(orientation);
        let format = if format == ImageFormat::Jpeg { format } else { ImageFormat::Png };
        let mut written = Cursor::new(Vec::new());
        reduced.write_to(&mut written, format).map_err(unreadable)?;
        Ok(Self { bytes: written.into_inner(), format })
    }
}
