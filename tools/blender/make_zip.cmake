# Packs FILES into ZIP. They go in one folder, which a legacy add-on needs and an extension allows.
set(package flue_blender)
string(REPLACE "." ", " version_tuple ${VERSION})
file(REMOVE_RECURSE ${package})
foreach(path ${FILES})
  get_filename_component(name ${path} NAME)
  file(READ ${path} text)
  # An extension's package has a name of Blender's choosing, so every import must be relative.
  string(REPLACE "\nfrom blender_" "\nfrom .blender_" text "${text}")
  string(REPLACE "(0, 0, 0),  # the build puts Flue's here" "(${version_tuple})," text "${text}")
  string(REPLACE "\"0.0.0\" # the build puts Flue's here" "\"${VERSION}\"" text "${text}")
  file(WRITE ${package}/${name} "${text}")
endforeach()
file(ARCHIVE_CREATE OUTPUT ${ZIP} PATHS ${package} FORMAT zip)
