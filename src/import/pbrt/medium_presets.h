/* The media that pbrt knows by name, per millimetre. The first twelve were measured by Jensen et
 * al. 2001, A Practical Model for Subsurface Light Transport; the rest by Narasimhan et al. 2006,
 * Acquiring Scattering Properties of Participating Media by Dilution. */
#pragma once

#include "math/rgb.h"

typedef struct MediumPreset {
    const char *name;
    Rgb sigma_a, sigma_s;
} MediumPreset;

static const MediumPreset medium_presets[] = {
    {"Apple", {0.003f, 0.0034f, 0.046f}, {2.29f, 2.39f, 1.97f}},
    {"Chicken1", {0.015f, 0.077f, 0.19f}, {0.15f, 0.21f, 0.38f}},
    {"Chicken2", {0.018f, 0.088f, 0.2f}, {0.19f, 0.25f, 0.32f}},
    {"Cream", {0.0002f, 0.0028f, 0.0163f}, {7.38f, 5.47f, 3.15f}},
    {"Ketchup", {0.061f, 0.97f, 1.45f}, {0.18f, 0.07f, 0.03f}},
    {"Marble", {0.0021f, 0.0041f, 0.0071f}, {2.19f, 2.62f, 3.0f}},
    {"Potato", {0.0024f, 0.009f, 0.12f}, {0.68f, 0.7f, 0.55f}},
    {"Skimmilk", {0.0014f, 0.0025f, 0.0142f}, {0.7f, 1.22f, 1.9f}},
    {"Skin1", {0.032f, 0.17f, 0.48f}, {0.74f, 0.88f, 1.01f}},
    {"Skin2", {0.013f, 0.07f, 0.145f}, {1.09f, 1.59f, 1.79f}},
    {"Spectralon", {0.0f, 0.0f, 0.0f}, {11.6f, 20.4f, 14.9f}},
    {"Wholemilk", {0.0011f, 0.0024f, 0.014f}, {2.55f, 3.21f, 3.77f}},
    {"Lowfat Milk", {0.002875f, 0.00575f, 0.0115f}, {0.8919f, 1.514f, 2.532f}},
    {"Reduced Milk", {0.002556f, 0.005111f, 0.01278f}, {2.486f, 3.167f, 4.521f}},
    {"Regular Milk", {0.001533f, 0.0046f, 0.01993f}, {4.551f, 5.829f, 7.136f}},
    {"Espresso", {4.798f, 6.575f, 8.849f}, {0.7238f, 0.8456f, 1.025f}},
    {"Mint Mocha Coffee", {3.772f, 5.823f, 7.82f}, {0.316f, 0.3854f, 0.4813f}},
    {"Lowfat Soy Milk", {0.001437f, 0.007188f, 0.03594f}, {0.3058f, 0.3423f, 0.6166f}},
    {"Regular Soy Milk", {0.001917f, 0.009583f, 0.06517f}, {0.5922f, 0.7387f, 1.469f}},
    {"Lowfat Chocolate Milk", {0.0115f, 0.0368f, 0.1564f}, {0.6492f, 0.8392f, 1.106f}},
    {"Regular Chocolate Milk", {0.01006f, 0.04312f, 0.1437f}, {1.458f, 2.129f, 2.953f}},
    {"Coke", {0.1001f, 0.165f, 0.2468f}, {8.905e-05f, 8.372e-05f, 0.0f}},
    {"Pepsi", {0.09164f, 0.1416f, 0.2073f}, {6.17e-05f, 4.256e-05f, 0.0f}},
    {"Sprite", {0.001886f, 0.001831f, 0.002002f}, {6.031e-06f, 6.414e-06f, 6.55e-06f}},
    {"Gatorade", {0.02479f, 0.01929f, 0.008878f}, {0.002457f, 0.003007f, 0.003733f}},
    {"Chardonnay", {0.01078f, 0.01185f, 0.024f}, {1.798e-05f, 1.376e-05f, 1.202e-05f}},
    {"White Zinfandel", {0.01207f, 0.01618f, 0.01984f}, {1.75e-05f, 1.907e-05f, 1.288e-05f}},
    {"Merlot", {0.1163f, 0.2519f, 0.2943f}, {2.113e-05f, 0.0f, 0.0f}},
    {"Budweiser Beer", {0.01149f, 0.02491f, 0.05779f}, {2.436e-05f, 2.408e-05f, 1.056e-05f}},
    {"Coors Light Beer", {0.006164f, 0.01398f, 0.03498f}, {5.092e-05f, 4.301e-05f, 0.0f}},
    {"Clorox", {0.003354f, 0.01489f, 0.0263f}, {0.002403f, 0.003137f, 0.003991f}},
    {"Apple Juice", {0.01296f, 0.02374f, 0.05218f}, {0.0001361f, 0.0001584f, 0.000227f}},
    {"Cranberry Juice", {0.03944f, 0.09422f, 0.1243f}, {0.000104f, 0.0001165f, 7.814e-05f}},
    {"Grape Juice", {0.104f, 0.2396f, 0.2933f}, {5.382e-05f, 0.0f, 0.0f}},
    {"Ruby Grapefruit Juice", {0.08587f, 0.1831f, 0.2526f}, {0.011f, 0.01093f, 0.01104f}},
    {"White Grapefruit Juice", {0.0138f, 0.01883f, 0.05678f}, {0.2283f, 0.24f, 0.3275f}},
    {"Shampoo", {0.01411f, 0.04569f, 0.06172f}, {0.0007176f, 0.0008303f, 0.0009016f}},
    {"Strawberry Shampoo", {0.01449f, 0.05796f, 0.07582f}, {0.0001567f, 0.0001595f, 1.518e-05f}},
    {"Head & Shoulders Shampoo", {0.08462f, 0.1569f, 0.2036f}, {0.0238f, 0.0288f, 0.03431f}},
    {"Lemon Tea Powder", {2.429f, 4.576f, 7.213f}, {0.04022f, 0.04526f, 0.05108f}},
    {"Orange Powder", {0.001449f, 0.003441f, 0.007863f}, {0.0001562f, 0.0001748f, 0.0001762f}},
    {"Pink Lemonade Powder",
     {0.001165f, 0.002366f, 0.003195f},
     {0.000121f, 0.0001307f, 0.0001253f}},
    {"Cappuccino Powder", {35.84f, 49.55f, 61.08f}, {1.844f, 2.585f, 2.166f}},
    {"Salt Powder", {0.2842f, 0.3257f, 0.3415f}, {0.02733f, 0.03245f, 0.03198f}},
    {"Sugar Powder", {0.01264f, 0.03105f, 0.05012f}, {0.0002227f, 0.0002551f, 0.000271f}},
    {"Suisse Mocha Powder", {17.5f, 27.0f, 35.43f}, {2.798f, 3.545f, 4.337f}},
    {"Pacific Ocean Surface Water",
     {0.03184f, 0.03132f, 0.03015f},
     {0.0001764f, 0.000321f, 0.0001962f}},
};
